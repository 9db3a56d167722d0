apiVersion: batch/v1
kind: Job
metadata:
  generateName: seed-
spec:
  ttlSecondsAfterFinished: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: seed, image: "kneepoint.local/kneepoint:0.1.0", command: [kneepoint, --version]}
