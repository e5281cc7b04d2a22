apiVersion: apps/v1
kind: Deployment
metadata:
  name: alerter
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: newsvane, app.kubernetes.io/component: alerter}
  template:
    metadata:
      labels: {app.kubernetes.io/component: alerter}
    spec:
      containers:
        - name: newsvane
          image: newsvane
          args: [alerter]
          ports: [{name: http, containerPort: 9100}]
          resources:
            requests: {cpu: 100m}
