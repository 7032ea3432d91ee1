python_install pipecat pipecat-ai==1.15.0
