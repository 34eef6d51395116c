kafka:
  brokers: ["redpanda:9092"]
kafkaConnect:
  enabled: true
  clusters:
    - name: shoveler
      url: http://connect:8083
