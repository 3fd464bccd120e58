package dev.openrec.integration.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.HadoopSettings;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedFile;
import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.sorted.SortedTableReader;
import dev.openrec.testkit.TestJson;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;
import org.rocksdb.SstFileReaderIterator;

/** Searches a folder for a text, in the names and raw bytes of its files, and in the decoded content of compressed ones. */
public final class StoredBytes {
    private StoredBytes() {}

    /** Returns the paths, relative to the folder, of the files that hold the text. */
    public static List<String> filesWith(String text, Path folder) throws IOException {
        List<String> found = new ArrayList<>();
        for (File file : FileUtils.listFiles(folder.toFile(), null, true)) {
            try {
                if (file.getPath().contains(text) || holds(text, file)) {
                    found.add(folder.relativize(file.toPath()).toString());
                }
            } catch (NoSuchFileException deleted) {
                // A running stream has just deleted the file.
            }
        }
        return found;
    }

    private static boolean holds(String text, File file) throws IOException {
        byte[] raw = Files.readAllBytes(file.toPath());
        if (has(text, raw)) {
            return true;
        }
        if (file.getName().endsWith(".parquet")) {
            return inParquet(text, file);
        }
        if (file.getPath().contains("feature-tables")) {
            return inTable(text, file, raw.length);
        }
        return file.getParent().contains("rejected") ? inBase64(text, raw) : inRocksDbFile(text, file);
    }

    private static boolean inTable(String text, File file, long length) {
        SortedTable table = new SortedTable(List.of(new SortedFile(file.getName(), length, 0)));
        try (SortedTableReader reader = new SortedTableReader(FileLocation.of(file.getParentFile()), table)) {
            return PeekingIterator.filtering(
                            reader.scanAll(), entry -> has(text, entry.key()) || has(text, entry.presentValue()))
                    .hasNext();
        }
    }

    private static boolean inBase64(String text, byte[] lines) {
        return new String(lines, UTF_8)
                .lines()
                .anyMatch(line -> has(
                        text,
                        Base64.getDecoder()
                                .decode(TestJson.parse(line)
                                        .path("recordBase64")
                                        .asText())));
    }

    private static boolean inParquet(String text, File file) throws IOException {
        try (ParquetReader<Group> rows = ParquetReader.builder(
                        new GroupReadSupport(), FileLocation.of(file).path())
                .withConf(HadoopSettings.configuration())
                .build()) {
            for (Group row = rows.read(); row != null; row = rows.read()) {
                if (row.toString().contains(text)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Flink's checkpoints hold RocksDB's files under other names, so every file is tried. */
    private static boolean inRocksDbFile(String text, File file) {
        RocksDB.loadLibrary();
        try (Options options = new Options();
                SstFileReader reader = new SstFileReader(options);
                ReadOptions all = new ReadOptions()) {
            reader.open(file.getPath());
            try (SstFileReaderIterator entries = reader.newIterator(all)) {
                for (entries.seekToFirst(); entries.isValid(); entries.next()) {
                    if (has(text, entries.key()) || has(text, entries.value())) {
                        return true;
                    }
                }
            }
            return false;
        } catch (RocksDBException anotherKindOfFile) {
            return false;
        }
    }

    private static boolean has(String text, byte[] bytes) {
        return new String(bytes, ISO_8859_1).contains(text);
    }
}
