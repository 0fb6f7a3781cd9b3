# Build from the project's root: docker build -f exporter/Dockerfile .
FROM python:3.13.7-alpine3.22 AS build

# For a dependency that has no musl wheel on this architecture.
RUN apk add --no-cache build-base linux-headers
COPY . /src
# The wheel's copy of the stack holds the user's edited configuration, which the image has no use for.
# The exporter serves the runbooks.
RUN python -m venv --without-pip /opt/venv \
    && pip --python /opt/venv/bin/python install --no-cache-dir --constraint /src/requirements/runtime.txt /src \
    && find /opt/venv/lib/python*/site-packages/muse_exporter/_stack -type f ! -path '*/runbooks/*' -delete

FROM python:3.13.7-alpine3.22

# The container runs as whoever owns the store, so any user may make the state folder.
RUN apk add --no-cache git && install -d -m 1777 /var/lib/muse-exporter
COPY --from=build /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH \
    HOME=/tmp \
    XDG_CONFIG_HOME=/etc \
    MUSE_EXPORTER_LISTEN=0.0.0.0:19477 \
    PYTHONUNBUFFERED=1

USER 1000:1000
EXPOSE 19477
ENTRYPOINT ["muse-exporter"]
CMD ["serve"]
