"""Code that runs in the sandbox on Linux, before the command and beside it.

Every command waits for it, so it imports only itself and what a bare Python has built in.
"""
