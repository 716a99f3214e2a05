apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{- include "paceline.labels" . | nindent 4 }}
spec:
  selector: {{- include "paceline.labels" . | nindent 4 }}
  ports: {{- include "paceline.ports" . | nindent 4 }}
---
# Resolves to every server, for Prometheus. One that is not ready would otherwise vanish, and raise no alert.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-nodes
  labels: {{- include "paceline.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "paceline.labels" . | nindent 4 }}
  ports: {{- include "paceline.ports" . | nindent 4 }}
