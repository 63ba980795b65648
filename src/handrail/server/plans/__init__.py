"""Trials and paid plans."""
