"""Compresses responses on their way out, except files that are compressed already."""

from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware

GZIP_CONTENT_TYPE = "application/gzip"
ZIP_CONTENT_TYPE = "application/zip"


class CompressionMiddleware(GZipMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        # A compressed file is not compressed again, because clients such as pandas undo gzip only once.
        if response.get("Content-Type") in (GZIP_CONTENT_TYPE, ZIP_CONTENT_TYPE):
            return response
        return super().process_response(request, response)
