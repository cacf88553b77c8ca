"""The Setup sheet: a Setup as cells that a user can read and correct, and the record of a report.

a proposal -> filling -> a Form -> drawing -> the sheet
the sheet -> form.read_form -> a Form -> parsing -> a saved Setup -> rerun -> a proposal
"""
