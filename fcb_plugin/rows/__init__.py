"""Row manifests, cached builds and the wire format."""
