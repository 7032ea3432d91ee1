apt_install libavcodec-dev libavformat-dev libswresample-dev libswscale-dev
