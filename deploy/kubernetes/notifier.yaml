apiVersion: apps/v1
kind: Deployment
metadata:
  name: notifier
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: newsvane, app.kubernetes.io/component: notifier}
  template:
    metadata:
      labels: {app.kubernetes.io/component: notifier}
    spec:
      containers:
        - name: newsvane
          image: newsvane
          args: [notifier]
          ports: [{name: http, containerPort: 9100}]
          resources:
            requests: {cpu: 50m}
