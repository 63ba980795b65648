"""Agents that run on the server, their chats, and the turns of those chats."""
