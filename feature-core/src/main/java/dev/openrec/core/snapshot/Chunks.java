package dev.openrec.core.snapshot;

import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Bytes kept in the pieces that they were written in. A hot entity's snapshot is too large to grow by doubling. */
final class Chunks extends OutputStream {
    private final List<byte[]> pieces = new ArrayList<>();

    @Override
    public void write(int b) {
        pieces.add(new byte[] {(byte) b});
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        pieces.add(Arrays.copyOfRange(bytes, offset, offset + length));
    }

    /** Moves the other's bytes to the end of these. */
    void take(Chunks other) {
        pieces.addAll(other.pieces);
        other.pieces.clear();
    }

    byte[] join() {
        ByteBuffer all = ByteBuffer.allocate(
                Math.toIntExact(pieces.stream().mapToLong(piece -> piece.length).sum()));
        pieces.forEach(all::put);
        return all.array();
    }
}
