"""`oracle replay`: reruns real turns on a model under two versions of an agent. Only counts come out."""
