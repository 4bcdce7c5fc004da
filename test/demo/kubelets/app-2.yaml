evictionHard: {memory.available: 5%, nodefs.available: 10%, nodefs.inodesFree: 5%, pid.available: 10%}
evictionSoft: {memory.available: 500Mi}
evictionSoftGracePeriod: {memory.available: 1m30s}
evictionMaxPodGracePeriod: 60
kubeReserved: {memory: 192Mi}
systemReserved: {memory: 64Mi}
