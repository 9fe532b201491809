repo:
  namespace: parexp
  api: v2.0
