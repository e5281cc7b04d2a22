apiVersion: apps/v1
kind: Deployment
metadata:
  name: serve
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: newsvane, app.kubernetes.io/component: serve}
  template:
    metadata:
      labels: {app.kubernetes.io/component: serve}
    spec:
      containers:
        - name: newsvane
          image: newsvane
          args: [serve]
          ports: [{name: http, containerPort: 8000}]
          resources:
            requests: {cpu: 100m}
---
apiVersion: v1
kind: Service
metadata:
  name: serve
spec:
  selector: {app.kubernetes.io/name: newsvane, app.kubernetes.io/component: serve}
  ports: [{name: http, port: 80, targetPort: http}]
