"""Starts Phoenix without its gRPC listener, which would bind every address. Runs in Phoenix's own environment."""

import sys

from phoenix.server.grpc_server import GrpcServer

create = GrpcServer.__init__
GrpcServer.__init__ = lambda *arguments, **options: create(*arguments, **{**options, "disabled": True})

from phoenix.server.main import main  # noqa: E402

sys.argv[1:] = ["serve"]
main()
