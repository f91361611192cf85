package io.github.inlay.spark;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.File;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The options of one table. {@code filter} is empty when there is none. */
record Settings(
    Inlay inlay, List<String> inputs, String filter, long splitBytes, boolean truncateNanoseconds)
    implements Serializable {

  static Settings of(CaseInsensitiveStringMap options) {
    String nanoseconds = options.getOrDefault("nanoseconds", "long");
    if (!List.of("long", "truncate").contains(nanoseconds)) {
      throw new IllegalArgumentException(
          "inlay: the option nanoseconds is long or truncate, not " + nanoseconds);
    }
    return new Settings(
        Inlay.of(options),
        inputs(options),
        options.getOrDefault("filter", "").strip(),
        JavaUtils.byteStringAsBytes(options.getOrDefault("splitSize", "128m")),
        nanoseconds.equals("truncate"));
  }

  private static List<String> inputs(CaseInsensitiveStringMap options) {
    List<String> paths = new ArrayList<>();
    try {
      paths.addAll(List.of(Inlay.JSON.readValue(options.getOrDefault("paths", "[]"), String[].class)));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("inlay: the option paths is not a JSON list of strings", e);
    }
    if (options.containsKey("path")) {
      paths.add(options.get("path"));
    }
    if (paths.isEmpty()) {
      throw new IllegalArgumentException("inlay: no path was given to load");
    }
    return paths.stream().map(Settings::input).toList();
  }

  /** Returns an input as plans, logs and reports may show it: a query string may hold a signature. */
  static String withoutSecrets(String input) {
    return input.replaceFirst("^(https?://)([^/@]*@)?([^?]*).*", "$1$3");
  }

  /** Respells a Hadoop path for the command, so that it means the same in every working folder. */
  static String input(String path) {
    if (path.matches("(?s)(s3[an]?|https?)://.*")) {
      return path.replaceFirst("^s3[an]:", "s3:");
    }
    String local = path.replaceFirst("^file:(//)?", "");
    if (local.matches("(?s)[a-z][a-z0-9+.-]*://.*")) {
      throw new IllegalArgumentException("inlay reads local, s3 and http(s) paths, not " + path);
    }
    return new File(local).getAbsolutePath();
  }
}
