"""The browser pages, as package data: ES modules that are served as they are written."""
