package dev.openrec.ingest.importing;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.ImportedFile;
import dev.openrec.ingest.input.TextInputFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.apache.commons.io.FilenameUtils;

/** The files that a manifest lists, all of which have been found to be as it says. */
final class ChecksumVerifiedInputs {
    private static final int FAULTS_SHOWN = 20;

    private final Path manifest;
    private final Map<Path, Sha256SumFile.Entry> listed = new LinkedHashMap<>();
    private final List<String> faults = new ArrayList<>();
    private final List<String> toImport;

    /** With no file {@code given}, all that it lists are to be imported. */
    ChecksumVerifiedInputs(
            String manifestName, List<String> given, InputStream standardInput, ProgressListener progress) {
        if (given.contains(TextInputFile.STANDARD_INPUT)) {
            throw new UsageException("--manifest checks files before they are read, which standard input cannot be.");
        }
        manifest = real(Path.of(manifestName));
        List<Path> chosen = given.stream().map(name -> real(Path.of(name))).toList();
        List<Sha256SumFile.Entry> entries = Sha256SumFile.read(manifestName, standardInput);
        Path base = real(baseOf(entries, chosen));
        list(entries, base);
        toImport =
                given.isEmpty() ? listed.keySet().stream().map(Path::toString).toList() : given;
        checkChosen(given.isEmpty() ? List.copyOf(listed.keySet()) : chosen);
        checkFolders(chosen);
        checkContents(progress);
        if (!faults.isEmpty()) {
            throw new OpenrecException(
                    ImportJob.NOTHING_IMPORTED + ": the files are not those of " + manifestName + ". Faults: "
                            + faults.size() + ".",
                    faults.subList(0, Math.min(faults.size(), FAULTS_SHOWN)));
        }
        progress.note("Every file is as " + manifestName + " says, with names taken from " + base + ". Importing "
                + toImport.size() + " of " + listed.size() + ".");
    }

    List<String> toImport() {
        return toImport;
    }

    /** The file under its name in the manifest. Fails if what was read is no longer what was checked. */
    ImportedFile confirm(String file, String sha256) {
        Sha256SumFile.Entry entry = listed.get(real(Path.of(file)));
        if (entry == null || !entry.sha256().equals(sha256)) {
            throw new OpenrecException(ImportJob.NOTHING_IMPORTED + ": " + file + " changed while it was being read.");
        }
        return new ImportedFile(entry.name().toString(), sha256);
    }

    private void list(List<Sha256SumFile.Entry> entries, Path base) {
        for (Sha256SumFile.Entry entry : entries) {
            Path file = real(base.resolve(entry.name()));
            // "sha256sum * > FILE" lists its own output.
            Sha256SumFile.Entry before = file.equals(manifest) ? null : listed.putIfAbsent(file, entry);
            if (before != null) {
                faults.add("repeated: " + entry.name() + " is on lines " + before.line() + " and " + entry.line());
            }
        }
    }

    /** Names are relative to wherever sha256sum ran. The hashes show up a wrong guess. */
    private Path baseOf(List<Sha256SumFile.Entry> entries, List<Path> chosen) {
        Set<Path> bases = new LinkedHashSet<>(List.of(manifest.resolveSibling(""), Path.of("")));
        chosen.stream().limit(1).forEach(file -> bases.add(file.resolveSibling("")));
        Set<Path> wanted = Set.copyOf(chosen);
        ToLongFunction<Path> fit = base -> entries.stream()
                .map(entry -> real(base.resolve(entry.name())))
                .mapToLong(file -> (wanted.contains(file) ? entries.size() : 0L) + (Files.exists(file) ? 1 : 0))
                .sum();
        return Collections.max(bases, Comparator.comparingLong(fit));
    }

    private void checkChosen(List<Path> chosen) {
        Map<String, Path> byContent = new HashMap<>();
        for (Path file : chosen) {
            Sha256SumFile.Entry entry = listed.get(file);
            if (entry == null) {
                faults.add("extra: " + file + " is not listed");
                continue;
            }
            Path same = byContent.putIfAbsent(entry.sha256(), file);
            if (file.equals(same)) {
                faults.add("repeated: " + file + " is given twice");
            } else if (same != null && file.toFile().length() > 0) {
                faults.add("repeated: " + file + " is a copy of " + same);
            }
        }
    }

    /** Where the manifest lies with its files, one of their type that it lacks belongs to the publication too. */
    private void checkFolders(List<Path> chosen) {
        Path home = manifest.resolveSibling("");
        Set<Path> folders = new TreeSet<>();
        Set<String> types = new HashSet<>();
        listed.keySet().stream().filter(file -> file.startsWith(home)).forEach(file -> {
            folders.add(file.resolveSibling(""));
            types.add(typeOf(file));
        });
        Set<Path> looked = new HashSet<>();
        for (Path folder : List.copyOf(folders)) {
            if (!folder.equals(home) && !looked.contains(folder)) {
                looked.addAll(foldersLike(folder));
            }
        }
        folders.addAll(looked);
        Set<Path> reported = Set.copyOf(chosen);
        for (Path folder : folders) {
            for (String name : namesIn(folder)) {
                Path file = real(folder.resolve(name));
                if (types.contains(typeOf(file))
                        && Files.isRegularFile(file)
                        && !listed.containsKey(file)
                        && !reported.contains(file)
                        && !file.equals(manifest)) {
                    faults.add("extra: " + file + " lies among the listed files, but is not one of them");
                }
            }
        }
    }

    private void checkContents(ProgressListener progress) {
        int done = 0;
        for (Map.Entry<Path, Sha256SumFile.Entry> entry : listed.entrySet()) {
            Path file = entry.getKey();
            progress.advance("Checking hashes", done++, listed.size());
            if (!Files.isRegularFile(file)) {
                faults.add("missing: " + file);
                continue;
            }
            try {
                String found = FileLocation.of(file.toFile()).sha256();
                if (!found.equals(entry.getValue().sha256())) {
                    faults.add("changed: " + file + " has the SHA-256 " + found);
                }
            } catch (IOException e) {
                throw OpenrecException.because(ImportJob.NOTHING_IMPORTED + ": cannot read " + file, e);
            }
        }
    }

    /** Those beside it whose names differ only in their numbers, as days do. */
    private static List<Path> foldersLike(Path folder) {
        return namesIn(folder.resolveSibling("")).stream()
                .map(folder::resolveSibling)
                .filter(other -> shapeOf(other).equals(shapeOf(folder)) && Files.isDirectory(other))
                .toList();
    }

    private static String shapeOf(Path folder) {
        return folder.toString().replaceAll("[0-9]+", "0");
    }

    private static List<String> namesIn(Path folder) {
        try {
            return FileLocation.of(folder.toFile()).visibleNames();
        } catch (IOException e) {
            throw OpenrecException.because(ImportJob.NOTHING_IMPORTED + ": cannot list " + folder, e);
        }
    }

    private static String typeOf(Path file) {
        return FilenameUtils.getExtension(
                file.toString().toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", ""));
    }

    /** The same for every spelling of one file. */
    private static Path real(Path file) {
        return FileLocation.of(file.toFile()).file().toPath();
    }
}
