"""Calls models and reads their messages. Also the prompts, and the models that run in this process."""
