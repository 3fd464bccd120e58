package dev.openrec.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** A loopback port that refuses connections until it is opened, and then passes them to a server. */
public final class Relay implements AutoCloseable {
    private final int port = RedisServer.freePort();
    private final ServerSocket listener = new ServerSocket();

    public Relay() throws IOException {}

    public int port() {
        return port;
    }

    /** Connections are then taken, and never answered. */
    public void listen() throws IOException {
        listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    }

    public void passTo(int serverPort) throws IOException {
        listen();
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                inBackground(() -> copy(client, server));
                inBackground(() -> copy(server, client));
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private static long copy(Socket from, Socket to) throws IOException {
        try (to) {
            return from.getInputStream().transferTo(to.getOutputStream());
        }
    }

    /** The work ends when its socket is closed. */
    private static void inBackground(Callable<?> work) {
        Thread thread = new Thread(new FutureTask<>(work));
        thread.setDaemon(true);
        thread.start();
    }
}
