# Nothing is set, so the kubelet's default thresholds apply.
