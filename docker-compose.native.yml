# Goes on top of docker-compose.yml: the backends only, with the exporter on the host. stack/native.sh uses it.
services:
  exporter:
    profiles: [container]

  prometheus:
    # The target keeps its name, so changing between the two ways is not one exporter vanishing and another arriving.
    extra_hosts: ["exporter:host-gateway"]
