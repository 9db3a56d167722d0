# A server of known capacity, to check the load generators and the search.
name: Calibration server
apps: [calibration]
summary: "it serves {{.CalibrationCapacity}} requests/s"
description: "The calibration server, set to serve {{.CalibrationCapacity}} requests/s"
target: {service: calibration, port: 8080}
mix: calibration
capacity: "{{.CalibrationCapacity}}"
deploy:
  kustomize: .
  replicas:
    - {workloads: calibration, fixed: its capacity is set by calibration-capacity}
  values:
    Deployment/calibration: {CAPACITY: "{{.CalibrationCapacity}}"}
parameters:
  - {when: app, is: [calibration], uses: [calibration-capacity]}
