package dev.openrec.rebuild.spark;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.Stream;

/**
 * Fails at once if a standalone Spark master is not listening. Spark itself would retry for a minute, and then fail
 * with a misleading message.
 */
final class SparkMasterReachabilityCheck {
    private static final String SCHEME = "spark://";

    private static final int CONNECT_MILLIS = 10_000;

    private SparkMasterReachabilityCheck() {}

    /** Passes if any master in the URL is listening. Only {@code spark://} URLs are checked. */
    static void checkListening(String url) {
        if (!url.startsWith(SCHEME)) {
            return;
        }
        List<InetSocketAddress> masters = Stream.of(
                        url.substring(SCHEME.length()).split(",", -1))
                .map(SparkMasterReachabilityCheck::address)
                .toList();
        if (masters.stream().noneMatch(SparkMasterReachabilityCheck::listens)) {
            throw new OpenrecException(
                    "Cannot reach the Spark master " + url + ". Check that it runs, and its host and port.");
        }
    }

    private static InetSocketAddress address(String master) {
        int colon = master.lastIndexOf(':');
        if (!master.matches("[\\w.:%\\[\\]-]+:[0-9]{1,5}") || Integer.parseInt(master.substring(colon + 1)) > 65_535) {
            throw new UsageException("A standalone master must look like spark://HOST:PORT[,HOST:PORT].");
        }
        return new InetSocketAddress(master.substring(0, colon), Integer.parseInt(master.substring(colon + 1)));
    }

    private static boolean listens(InetSocketAddress master) {
        try (Socket socket = new Socket()) {
            socket.connect(master, CONNECT_MILLIS);
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
