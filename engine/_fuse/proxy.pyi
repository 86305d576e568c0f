Proxy: type
