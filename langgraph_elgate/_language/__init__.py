"""All that the gate knows of a language: words, sentences, numbers, dates, negation and cues. It is English."""
