"""The rule, the record of a decision, the policies, and the jobs that every stage yields."""
