package dev.openrec.server;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** Applies the limits of size and time to the body of a request. */
final class RequestBody {
    /** A request counts towards the limit of concurrent ones while its body arrives, so that may take only this long. */
    static final Duration TIMEOUT = Duration.ofSeconds(5);

    private static final long MAX_DISCARDED_BYTES = 64L << 20;

    private RequestBody() {}

    static byte[] read(Request request, int maxBytes) {
        requireAtMost(maxBytes, request.getLength());
        InputStream in = Request.asInputStream(request);
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        try {
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                body.write(buffer, 0, length);
                requireAtMost(maxBytes, body.size());
                if (System.nanoTime() - deadline > 0) {
                    throw incomplete();
                }
            }
        } catch (IOException stalledOrClosed) {
            throw incomplete();
        }
        return body.toByteArray();
    }

    /**
     * Whether the rest of a refused request's body should be read and dropped after the reply. Many clients send the whole body
     * before they read, and would otherwise see a broken connection and not the reply.
     */
    static boolean shouldBeDiscarded(Request request, int status) {
        return request.getLength() >= 0
                && request.getLength() <= MAX_DISCARDED_BYTES
                && status != HttpStatus.REQUEST_TIMEOUT_408
                && !request.getHeaders().contains(HttpHeader.EXPECT);
    }

    private static void requireAtMost(int maxBytes, long bytes) {
        if (bytes > maxBytes) {
            throw new RefusedRequestException(
                    HttpStatus.PAYLOAD_TOO_LARGE_413,
                    "The body is over the limit of " + maxBytes + " bytes (serve.max-body-bytes). Split the request.");
        }
    }

    private static RefusedRequestException incomplete() {
        return new RefusedRequestException(
                HttpStatus.REQUEST_TIMEOUT_408,
                "The whole body did not arrive within " + TIMEOUT.toSeconds() + " seconds.");
    }
}
