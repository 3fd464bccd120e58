package dev.openrec.testkit;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/**
 * Hands out loopback ports that stay free while a server starts or restarts. They lie below the range from which the
 * operating system gives ports to connections. Each JVM reserves blocks of them, by listening on a block's first port
 * until it exits, so tests that run side by side never get the same port.
 */
public final class FreePorts {
    private static final int FIRST = 21_000;
    private static final int END = 26_000;
    private static final int BLOCK_SIZE = 100;

    /** Keeps the sockets from being closed by the garbage collector. */
    private static final List<ServerSocket> reservations = new ArrayList<>();

    private static int next = FIRST;

    private FreePorts() {}

    /** Returns a port that nothing listens on, and that no running test has been given. */
    public static synchronized int free() throws IOException {
        while (next < END) {
            int port = next++;
            boolean firstOfBlock = port % BLOCK_SIZE == 0;
            ServerSocket socket = new ServerSocket();
            try {
                socket.setReuseAddress(false);
                socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            } catch (BindException inUse) {
                socket.close();
                next = firstOfBlock ? port + BLOCK_SIZE : next;
                continue;
            }
            if (!firstOfBlock) {
                socket.close();
                return port;
            }
            reservations.add(socket);
        }
        throw new IOException("No port from " + FIRST + " to " + END + " is left for a test's server.");
    }
}
