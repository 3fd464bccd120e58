/** The HTTP server of current features, which speaks the protocol of Feast's feature server. */
@NullMarked
package dev.openrec.server;

import org.jspecify.annotations.NullMarked;
