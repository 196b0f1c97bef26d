name: hermit
version: 2.0.0
description: "Hermit: one memory for all your agents. It never uploads a transcript."
pip_dependencies: []
