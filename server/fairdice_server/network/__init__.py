"""Sockets: who may connect, frames, the messages in them, and the read-only HTTP side."""
