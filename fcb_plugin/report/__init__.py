"""Presenting a receipt."""
