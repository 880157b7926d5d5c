"""The HTTP side, on Starlette and uvicorn: pages, downloads and health checks."""
