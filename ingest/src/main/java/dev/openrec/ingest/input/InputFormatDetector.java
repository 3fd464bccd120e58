package dev.openrec.ingest.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.openrec.core.message.Message;
import dev.openrec.history.files.TextLine;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.ReaderInputStream;

/** Recognises a file's format from its first bytes, without consuming them. */
final class InputFormatDetector {
    private static final int PEEKED_BYTES = Message.MAX_BYTES + 1;
    private static final int LINES_COMPARED = 20;
    private static final Pattern PARQUET = Pattern.compile("PAR[1E]([\\p{Cntrl}&&\\S]|\\z)");
    private static final Pattern ARRAY = Pattern.compile("\\[\\s*+(\\{|]\\s*+\\z)");
    private static final JsonFactory JSON = new JsonFactory();

    /** The mark of UTF-32LE comes first, because it starts with that of UTF-16LE. */
    private static final List<ByteOrderMark> WIDE_ENCODINGS =
            List.of(ByteOrderMark.UTF_32LE, ByteOrderMark.UTF_32BE, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE);

    private InputFormatDetector() {}

    /** Also converts text to UTF-8 if its byte order mark names another encoding. */
    static InputFormat detect(InputFile file) throws IOException {
        String signature = new String(file.peek(5), ISO_8859_1);
        if (PARQUET.matcher(signature).lookingAt()) {
            return InputFormat.PARQUET;
        }
        if (signature.startsWith("Obj\u0001")) {
            return InputFormat.AVRO;
        }
        for (ByteOrderMark mark : WIDE_ENCODINGS) {
            if (signature.startsWith(new String(mark.getBytes(), ISO_8859_1))) {
                file.decode(in -> toUtf8(in, Charset.forName(mark.getCharsetName())));
                break;
            }
        }
        if (isJsonDocuments(
                new String(file.peek(PEEKED_BYTES), UTF_8).replace("\uFEFF", "").stripLeading())) {
            return InputFormat.JSON_DOCUMENTS;
        }
        List<TextLine> lines =
                file.lines().sample().stream().filter(line -> !line.isBlank()).toList();
        if (lines.isEmpty()) {
            return InputFormat.EMPTY;
        }
        long objects =
                lines.stream().filter(line -> line.firstVisibleByte() == '{').count();
        return new String(lines.get(0).bytes(), UTF_8).strip().startsWith("{\"") || objects * 2 >= lines.size()
                ? InputFormat.JSON_LINES
                : InputFormat.DELIMITED;
    }

    private static InputStream toUtf8(InputStream in, Charset encoding) throws IOException {
        return ReaderInputStream.builder()
                .setReader(new InputStreamReader(in, encoding.newDecoder()))
                .setCharset(UTF_8)
                .get();
    }

    /** JSON lines with a damaged first line must stay JSON lines, where a bad line does not affect the others. */
    private static boolean isJsonDocuments(String start) {
        if (!start.startsWith("{")) {
            return ARRAY.matcher(start).lookingAt();
        }
        List<String> lines = start.lines()
                .filter(line -> !line.isBlank())
                .limit(LINES_COMPARED)
                .toList();
        long objects = lines.stream().filter(InputFormatDetector::isOneObject).count();
        return !isOneObject(lines.get(0))
                && objects * 2 < lines.size()
                && (lines.get(0).strip().equals("{") || endOfFirstObject(start) > 0);
    }

    private static boolean isOneObject(String line) {
        return line.startsWith("{")
                && endOfFirstObject(line) == line.stripTrailing().length();
    }

    /** Returns 0 if the object is malformed or does not end. */
    private static long endOfFirstObject(String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            parser.nextToken();
            return parser.skipChildren().currentLocation().getCharOffset();
        } catch (IOException notJson) {
            return 0;
        }
    }
}
