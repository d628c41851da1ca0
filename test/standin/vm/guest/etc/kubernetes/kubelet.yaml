apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
tlsCertFile: server.crt
tlsPrivateKeyFile: server.key
authentication:
  x509:
    clientCAFile: ca.crt
# No image can be pulled again.
imageGCHighThresholdPercent: 100
