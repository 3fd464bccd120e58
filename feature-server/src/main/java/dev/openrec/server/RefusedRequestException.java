package dev.openrec.server;

import org.eclipse.jetty.http.HttpStatus;

/** Ends a request with an HTTP status. The message is sent to the caller. */
final class RefusedRequestException extends RuntimeException {
    final int status;

    RefusedRequestException(int status, String message) {
        super(message, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
        this.status = status;
    }

    static RefusedRequestException badRequest(String message) {
        return new RefusedRequestException(HttpStatus.BAD_REQUEST_400, message);
    }
}
