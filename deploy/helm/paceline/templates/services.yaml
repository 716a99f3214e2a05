apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name | quote }}
  labels: {{- include "paceline.labels" . | nindent 4 }}
spec:
  selector: {{- include "paceline.labels" . | nindent 4 }}
  ports: {{- include "paceline.ports" . | nindent 4 }}
---
# Resolves to each server that is ready, for Prometheus and for callers that balance their own load.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-nodes
  labels: {{- include "paceline.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "paceline.labels" . | nindent 4 }}
  ports: {{- include "paceline.ports" . | nindent 4 }}
