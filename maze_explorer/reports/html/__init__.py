"""Scored runs as one HTML file that needs no server and makes no request."""
