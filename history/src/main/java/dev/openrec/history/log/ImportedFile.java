package dev.openrec.history.log;

/** An input file of an import. The hash is of the bytes as stored, before any decompression. */
public record ImportedFile(String name, String sha256) {
    /** Returns the line that {@code sha256sum} prints for this file, including the line break. */
    String line() {
        String escaped = name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
        return (escaped.equals(name) ? "" : "\\") + sha256 + "  " + escaped + "\n";
    }
}
