"""From a model's file to its replies and their rows, in the same steps for every task.

`files` gives records, `sniff` finds the `Reading`, `replies` applies it to one record, and `match` finds the
rows. A task comes in by its `AnswerShape` and its `Catalogue`.
"""
