package dev.openrec.history.log;

/** A file that {@code import} has read. The hash is of its bytes, compressed if it was. */
public record ImportedFile(String name, String sha256) {
    /** As {@code sha256sum} prints it, with the line break. */
    String line() {
        String escaped = name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
        return (escaped.equals(name) ? "" : "\\") + sha256 + "  " + escaped + "\n";
    }
}
