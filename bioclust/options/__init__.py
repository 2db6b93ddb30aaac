"""Every option, declared once. The API, the command line, R and Galaxy all follow these tables.

The modules here import no heavy library.
"""
