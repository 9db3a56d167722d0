# A small adaptive search, which gives a knee with its interval in a few minutes. Too short to buy hardware by.
start-rate: 200
probe-duration: 5s
duration: 8s
deciding-trials: 5
warmup: 1s
reset: false
sla: 200ms
users: 100
trace-sampling: 0.1
# The lab's nodes share one machine. The limit keeps the application from starving the generator.
resources: home-timeline-service.limits.cpu=100m
