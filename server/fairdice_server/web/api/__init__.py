"""The HTTP API for a site's back end, under /api."""
