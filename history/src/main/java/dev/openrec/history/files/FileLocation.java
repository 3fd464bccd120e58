package dev.openrec.history.files;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.Digests;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.security.AccessControlException;

/**
 * A file or folder on the local disk or a Hadoop file system. The text is an unescaped, fully qualified Hadoop path,
 * such as {@code file:/srv/my data}.
 */
public record FileLocation(String text) implements Serializable {
    private static final String LOCAL = "file:";
    private static final Pattern REMOTE =
            Pattern.compile("(?is)(?!file:)(?<scheme>[a-z][a-z0-9+.-]+):(?=/)(?://(?<authority>[^/]*))?(?<path>.*)");

    /** Whether the text is a URI with a scheme other than {@code file:}. */
    static boolean isRemote(String pathOrUri) {
        return REMOTE.matcher(pathOrUri).matches();
    }

    /**
     * Parses a user's path or URI. Local paths are made canonical, with symbolic links resolved. A URI without a host,
     * such as {@code hdfs:///path}, refers to Hadoop's default file system.
     */
    public static FileLocation parse(String pathOrUri) {
        if (pathOrUri.isBlank()) {
            throw new UsageException("A folder's name is empty.");
        }
        Matcher uri = REMOTE.matcher(pathOrUri);
        if (!uri.matches()) {
            return of(new File(pathOrUri.replaceFirst("(?i)^file:(//localhost)?(?=/)", "")));
        }
        String scheme = uri.group("scheme").toLowerCase(Locale.ROOT);
        String authority = requireNonNullElse(uri.group("authority"), "");
        String host = authority.isEmpty() ? defaultAuthority(scheme, pathOrUri) : authority;
        return new FileLocation(new Path(scheme + "://" + host + uri.group("path")).toString());
    }

    private static String defaultAuthority(String scheme, String given) {
        URI defaultFileSystem = FileSystem.getDefaultUri(HadoopSettings.configuration());
        if (!scheme.equalsIgnoreCase(defaultFileSystem.getScheme())) {
            throw new UsageException(given + " names no host, and Hadoop's default file system (fs.defaultFS) is "
                    + "not " + scheme + " but " + defaultFileSystem.getScheme() + ". Write " + scheme
                    + "://HOST/PATH, or add the folder of core-site.xml with " + OptionNameInMessage.JVM_OPTIONS
                    + "=-Xbootclasspath/a:FOLDER.");
        }
        return requireNonNullElse(defaultFileSystem.getAuthority(), "");
    }

    public static FileLocation of(File file) {
        try {
            return new FileLocation(LOCAL + file.getCanonicalPath());
        } catch (IOException e) {
            throw OpenrecException.because("Cannot resolve " + file, e);
        }
    }

    public FileLocation resolve(String child) {
        return new FileLocation(text.endsWith("/") ? text + child : text + "/" + child);
    }

    public FileLocation parent() {
        return new FileLocation(requireNonNullElse(path().getParent(), path()).toString());
    }

    /** Returns a temporary name beside this one, which Hive and Spark skip. */
    public FileLocation hiddenSibling(String role) {
        // Spark would take even a hidden folder for a partition if its name contained "=".
        return parent().resolve("." + name().replace('=', '-') + ".openrec-" + role);
    }

    public static boolean isHiddenSibling(String name) {
        return name.startsWith(".") && name.contains(".openrec-");
    }

    /** Whether {@code other} is this location or lies below it. */
    public boolean contains(FileLocation other) {
        return other.resolve("").text.startsWith(resolve("").text);
    }

    public String name() {
        return path().getName();
    }

    public boolean isFolder() throws IOException {
        return status().isDirectory();
    }

    /** Whether a retry may succeed: true for a remote file system, unless it denied access. */
    public boolean isRetriable(Exception failure) {
        return !isLocal() && !(failure instanceof AccessControlException);
    }

    public boolean isLocal() {
        return text.startsWith(LOCAL);
    }

    /** Valid only for a local location. */
    public File file() {
        return new File(text.substring(LOCAL.length()));
    }

    public Path path() {
        return new Path(text);
    }

    public FileSystem fileSystem() throws IOException {
        return path().getFileSystem(HadoopSettings.configuration());
    }

    public boolean exists() throws IOException {
        return fileSystem().exists(path());
    }

    /** Lists the folder's entries by name. Returns an empty list if the folder does not exist. */
    public List<FileStatus> list() throws IOException {
        return exists() ? Stream.of(fileSystem().listStatus(path())).sorted().toList() : List.of();
    }

    /** Whether Hive and Spark skip an entry of this name. */
    public static boolean isHidden(String name) {
        return name.startsWith(".") || name.startsWith("_");
    }

    /** Returns the sorted names of the folder's entries, or an empty list if the folder does not exist. */
    public List<String> allNames() throws IOException {
        return list().stream().map(entry -> entry.getPath().getName()).toList();
    }

    /** Returns the sorted names of the entries that are not {@linkplain #isHidden hidden}. */
    public List<String> visibleNames() throws IOException {
        return allNames().stream().filter(name -> !isHidden(name)).toList();
    }

    /** Returns the folder's files whose names end with {@code ending}. */
    public List<FileLocation> filesLargestFirst(String ending) throws IOException {
        return list().stream()
                .sorted(Comparator.comparingLong(FileStatus::getLen).reversed())
                .map(file -> resolve(file.getPath().getName()))
                .filter(file -> file.text.endsWith(ending))
                .toList();
    }

    public InputStream open() throws IOException {
        return fileSystem().open(path());
    }

    public byte[] readAll() throws IOException {
        try (InputStream in = open()) {
            return in.readAllBytes();
        }
    }

    /** Returns the SHA-256 of the file's bytes, in hex. */
    public String sha256() throws IOException {
        MessageDigest digest = Digests.sha256();
        try (InputStream in = new DigestInputStream(open(), digest)) {
            in.transferTo(OutputStream.nullOutputStream());
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    /** Creates the file and its parent folders. On HDFS, the data nodes sync each block when it is full or closed. */
    public FSDataOutputStream create() throws IOException {
        FileSystem files = fileSystem();
        return files instanceof DistributedFileSystem hdfs
                ? hdfs.createFile(path()).recursive().syncBlock().build()
                : files.create(path());
    }

    public void write(byte[] content) throws IOException {
        try (OutputStream out = create()) {
            out.write(content);
        }
    }

    /** Creates the folder and its parents, unless they exist. */
    public void createFolder() throws IOException {
        if (!fileSystem().mkdirs(path())) {
            throw new IOException("cannot create " + this);
        }
    }

    /** Renames atomically. The target must not exist. */
    public void moveTo(FileLocation target) throws IOException {
        FileSystem files = fileSystem();
        files.mkdirs(target.path().getParent());
        if (isLocal()) {
            // Hadoop's rename may fall back to copying, which would expose a half-written file under the final name.
            Files.move(file().toPath(), target.file().toPath(), StandardCopyOption.ATOMIC_MOVE);
        } else if (!files.rename(path(), target.path())) {
            throw new IOException("cannot rename " + this + " to " + target);
        }
    }

    /** Renames atomically, replacing any file or empty folder at the target. */
    public void moveReplacing(FileLocation target) throws IOException {
        if (fileSystem() instanceof DistributedFileSystem hdfs) {
            hdfs.mkdirs(target.path().getParent());
            hdfs.rename(path(), target.path(), Options.Rename.OVERWRITE);
        } else {
            moveTo(target);
        }
    }

    /** Moves a folder, by copying if the target is on another file system. Not atomic. The target must not exist. */
    public void transferTo(FileLocation target) throws IOException {
        target.parent().createFolder();
        boolean renamed = fileSystem().getUri().equals(target.fileSystem().getUri())
                && fileSystem().rename(path(), target.path());
        if (!renamed
                && !FileUtil.copy(
                        fileSystem(),
                        path(),
                        target.path().getFileSystem(SyncingHdfsFileSystem.configuration()),
                        target.path(),
                        true,
                        HadoopSettings.configuration())) {
            throw new IOException("cannot move " + this + " to " + target);
        }
    }

    /** Both locations must be on the same file system. */
    public void copyPermissionsFrom(FileLocation other) throws IOException {
        if (isLocal()) {
            Files.setPosixFilePermissions(
                    file().toPath(), Files.getPosixFilePermissions(other.file().toPath()));
        } else {
            fileSystem().setPermission(path(), other.status().getPermission());
        }
    }

    public long size() throws IOException {
        return status().getLen();
    }

    /** Returns the size of all files at or below this location. Files that are deleted meanwhile count as empty. */
    public long totalSize() throws IOException {
        long bytes = 0;
        try {
            for (FileStatus entry : list()) {
                bytes +=
                        entry.isDirectory() ? resolve(entry.getPath().getName()).totalSize() : entry.getLen();
            }
        } catch (FileNotFoundException | NoSuchFileException deleted) {
            // A running job has just removed the folder.
        }
        return bytes;
    }

    public long modifiedMillis() throws IOException {
        return status().getModificationTime();
    }

    public FileStatus status() throws IOException {
        return fileSystem().getFileStatus(path());
    }

    /** Deletes a folder that has no entries. A file that another job adds at the same moment is never deleted. */
    public void deleteIfEmpty() throws IOException {
        try {
            if (exists() && list().isEmpty()) {
                fileSystem().delete(path(), false);
            }
        } catch (IOException e) {
            if (list().isEmpty()) {
                throw e;
            }
        }
    }

    public void deleteRecursively() throws IOException {
        if (!fileSystem().delete(path(), true) && exists()) {
            throw new IOException("cannot delete " + this);
        }
    }

    /**
     * Flushes a closed file, or a folder's entries, to disk. This does nothing on HDFS: the name node syncs every
     * change, and files written by {@link #create} or {@link SyncingHdfsFileSystem} are synced on close.
     */
    public void sync() throws IOException {
        if (isLocal()) {
            try (FileChannel channel = FileChannel.open(file().toPath())) {
                channel.force(true);
            }
        }
    }

    /** Syncs every file and folder below this folder, and then the folder itself. */
    public void syncRecursively() throws IOException {
        if (isLocal() && isFolder()) {
            for (String name : allNames()) {
                resolve(name).syncRecursively();
            }
        }
        sync();
    }

    /** Returns the form for messages: a plain local path, or a URI without its credentials. */
    @Override
    public String toString() {
        return isLocal() ? file().toString() : text.replaceFirst("://[^/]*:[^/]*@", "://***@");
    }
}
