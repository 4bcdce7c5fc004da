# A large threshold and reservation, so the pods' signal fires long before the node's.
evictionHard: {memory.available: 750Mi, nodefs.available: 10%, nodefs.inodesFree: 5%}
kubeReserved: {memory: 512Mi}
evictionPressureTransitionPeriod: 1m
