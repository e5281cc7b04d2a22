apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 1
  # A topic has 24 partitions, so a further worker would sit idle.
  maxReplicaCount: 24
  # With no topic named, KEDA adds up the group's lag on headlines and reviews.
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: NEWSVANE_KAFKA_SERVERS
        consumerGroup: newsvane.worker
        lagThreshold: "100000"
        offsetResetPolicy: earliest
