# Publishes the image, and points the tag of the major version at an action.yml that pulls it instead of building it.
name: Release
on:
  release:
    types: [released]
permissions: {}
jobs:
  image:
    runs-on: ubuntu-latest
    permissions:
      contents: write
      packages: write
    env:
      TAG: ${{ github.event.release.tag_name }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build and test the image
        run: |
          [[ $TAG =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]] || { echo "::error::Tag a release as vMAJOR.MINOR.PATCH."; exit 1; }
          docker build --tag palm --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          PALM_TEST_IMAGE=palm make test-image
      - name: Publish the image and move the major tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker tag palm "$image:$TAG"
          docker push "$image:$TAG"
          pinned=$(docker inspect --format '{{index .RepoDigests 0}}' "$image:$TAG")
          sed -i "s|^  image: Dockerfile$|  image: docker://$pinned|" action.yml
          git -c user.name=palm -c "user.email=41898282+github-actions[bot]@users.noreply.github.com" \
            commit --all --message "Use the published image of $TAG"
          gh auth setup-git
          git push --force origin "HEAD:refs/tags/${TAG%%.*}"
