python_install fastmcp 'fastmcp==4.2.12'
