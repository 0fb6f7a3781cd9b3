# The hosts that the hub scrapes. Prometheus sees changes at once. Hosts with an agent (stack/agent) are not listed.
#
# - targets: [build-1.example.com:19477, build-2.example.com:19477]
#
# - targets: [desktop.example.com:19477]
#   labels: {intermittent: "true"}
