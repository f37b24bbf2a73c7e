# frozen_string_literal: true

# Runs one of Rumale's estimators on whichever Numo is loaded. Usage: side.rb JOB [split]

require "numo/narray"
require "numo/linalg"
require "rumale"
require_relative "stopwatch"

# Each job makes its data, and yields the work to be timed. That gives a number to compare.
module RumaleJobs
  module_function

  # Overlapping clouds round `classes` centres, and the cloud of each sample. Both libraries get the
  # same numbers, and hold them on the host, as after reading a file.
  def clouds(samples, features, classes, spread: 2)
    random = Random.new(1)
    uniform = lambda do |*shape|
      Numo::DFloat.cast(Numo::UInt16.from_binary(random.bytes(2 * shape.inject(:*)),
                                                 shape)) / 65_536
    end
    labels = Numo::Int32.cast(uniform.call(samples) * classes)
    x = uniform.call(classes, features)[labels, true] + (spread * uniform.call(samples, features))
    [x, labels].map { |array| [array.class, array.to_binary, array.shape] }
  end

  def with_clouds(*sizes, **options)
    files = clouds(*sizes, **options)
    Stopwatch.time { yield(*files.map { |type, bytes, shape| type.from_binary(bytes, shape) }) }
  end

  def accuracy(model, x, y) = model.predict(x).eq(y).count.fdiv(y.size)

  def k_means
    with_clouds(100_000, 256, 16, spread: 6) do |x, _|
      model = Rumale::Clustering::KMeans.new(n_clusters: 16, max_iter: 20, random_seed: 1).fit(x)
      ((x - model.cluster_centers[model.predict(x), true])**2).mean
    end
  end

  def pca
    with_clouds(100_000, 1000, 50) do |x, _|
      (Rumale::Decomposition::PCA.new(n_components: 50, random_seed: 1).fit_transform(x)**2).mean
    end
  end

  def logistic_regression
    with_clouds(100_000, 400, 20, spread: 8) do |x, y|
      model = Rumale::LinearModel::LogisticRegression.new(max_iter: 60, tol: 1e-9).fit(x, y)
      model.predict_proba(x).max_index(axis: 1).%(20).eq(y).count.fdiv(y.size)
    end
  end

  def kernel_ridge
    with_clouds(10_000, 100, 10) do |x, y|
      kernel = Rumale::PairwiseMetric.rbf_kernel(x)
      model = Rumale::KernelMachine::KernelRidge.new(reg_param: 0.1).fit(kernel, y)
      ((model.predict(kernel) - y)**2).mean
    end
  end

  def nearest_neighbours
    with_clouds(10_000, 100, 10, spread: 3) do |x, y|
      model = Rumale::NearestNeighbors::KNeighborsClassifier.new.fit(x[200.., true], y[200..])
      accuracy(model, x[0...200, true], y[0...200])
    end
  end

  def perceptron
    with_clouds(10_000, 784, 10) do |x, y|
      options = { hidden_units: [512, 512], batch_size: 128, max_iter: 2, random_seed: 1 }
      accuracy(Rumale::NeuralNetwork::MLPClassifier.new(**options).fit(x, y), x, y)
    end
  end

  def random_forest
    with_clouds(20_000, 50, 5, spread: 3) do |x, y|
      model = Rumale::Ensemble::RandomForestClassifier.new(n_estimators: 10, random_seed: 1)
      accuracy(model.fit(x, y), x, y)
    end
  end
end

Stopwatch.watch_arrays if ARGV[1] == "split"
puts RumaleJobs.public_send(ARGV[0].downcase.tr(" -", "_"))
